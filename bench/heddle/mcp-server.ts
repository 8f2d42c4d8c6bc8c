import { serveMcpStdio } from 'heddle/mcp';
import { createApp } from './setup';
import { lookupTools } from './tool-loop';

void serveMcpStdio(() => createApp({ providers: lookupTools }), { tools: lookupTools });
