// Preloaded in a child process: every `require('@nestjs/...')`, Heddle's included, gets the fixture's Nest 12.
const Module = require('node:module');
const path = require('node:path');

const resolve = Module._resolveFilename;
const paths = [path.join(__dirname, 'nest-12')];
Module._resolveFilename = function (request, parent, isMain, options) {
  return resolve.call(this, request, parent, isMain, request.startsWith('@nestjs/') ? { paths } : options);
};
