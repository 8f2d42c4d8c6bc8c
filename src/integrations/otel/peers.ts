/* eslint-disable @typescript-eslint/no-require-imports -- an import could not be caught */
import { requirePeer } from '../sql/load-peer';

requirePeer('heddle/otel', '@opentelemetry/api', () => require('@opentelemetry/api'));
