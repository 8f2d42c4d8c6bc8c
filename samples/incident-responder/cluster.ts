import { Injectable } from 'heddle';

/** Stands in for a deployment platform. Its newest release is broken. */
@Injectable()
export class Cluster {
  release = 42;
  restarts = 0;

  async logs(service: string) {
    return `${service} release ${this.release}: TypeError in priceOf, on 31% of requests since 09:14`;
  }

  async isHealthy(_service: string) {
    return this.release < 42;
  }

  async restart(_service: string) {
    this.restarts++;
  }

  async rollBack(_service: string) {
    this.release--;
  }
}

/** Stands in for an on-call pager. */
@Injectable()
export class Pager {
  readonly pages: string[] = [];

  async page(message: string) {
    this.pages.push(message);
  }
}
