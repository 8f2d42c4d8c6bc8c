// Runs this checkout's TypeScript under plain Node, with decorator metadata and with `heddle` resolved to src/.
// Output is cached by content, because the crash tests start hundreds of child processes.
const { createHash } = require('node:crypto');
const fs = require('node:fs');
const Module = require('node:module');
const path = require('node:path');

const root = path.join(__dirname, '..');
const cache = path.join(root, 'node_modules/.cache/heddle-register');
const tsconfig = fs.readFileSync(path.join(root, 'tsconfig.json'), 'utf8');
const { compilerOptions } = JSON.parse(tsconfig);
fs.mkdirSync(cache, { recursive: true });

const resolve = Module._resolveFilename;
Module._resolveFilename = function (request, ...rest) {
  if (!/^heddle(\/\w+)?$/.test(request)) return resolve.call(this, request, ...rest);
  const [target] = compilerOptions.paths[request] ?? compilerOptions.paths['heddle/*'];
  return path.join(root, target.replace('*', request.slice('heddle/'.length)));
};

require.extensions['.ts'] = (module, fileName) => {
  const source = fs.readFileSync(fileName, 'utf8');
  const cached = path.join(cache, createHash('sha256').update(tsconfig).update(source).digest('hex'));
  if (!fs.existsSync(cached)) {
    const { outputText } = require('typescript').transpileModule(source, { compilerOptions, fileName });
    fs.writeFileSync(`${cached}.${process.pid}`, outputText);
    fs.renameSync(`${cached}.${process.pid}`, cached);
  }
  module._compile(fs.readFileSync(cached, 'utf8'), fileName);
};
