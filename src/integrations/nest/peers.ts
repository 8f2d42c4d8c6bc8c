/* eslint-disable @typescript-eslint/no-require-imports -- an import could not be caught */
import { requirePeer } from '../sql/load-peer';

requirePeer('heddle/nest', '@nestjs/common @nestjs/core', () => [require('@nestjs/common'), require('@nestjs/core')]);
