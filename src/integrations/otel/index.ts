import './peers';

export { openTelemetry, type OpenTelemetryOptions } from './open-telemetry';
