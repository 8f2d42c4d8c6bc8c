// Bundles inspector/ into dist/inspector, where the command looks for it whether it runs from src/ or from dist/.
const fs = require('node:fs');
const path = require('node:path');
const { buildSync } = require('esbuild');

const root = path.join(__dirname, '..');
const outdir = path.join(root, 'dist/inspector');

const { metafile } = buildSync({
  absWorkingDir: root,
  entryPoints: ['inspector/main.tsx', 'inspector/index.html', 'inspector/icon.svg'],
  loader: { '.html': 'copy', '.svg': 'copy' },
  outdir,
  bundle: true,
  minify: true,
  format: 'esm',
  target: 'es2022',
  banner: { js: '/*! The licences of the libraries in this file are in LICENSES.txt, beside it. */' },
  metafile: true,
});

// The bundled libraries' licences must travel with their code.
const folders = Object.keys(metafile.inputs).flatMap(
  (file) => /.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? [],
);
// dagre's own bundle has graphlib inside it, where esbuild cannot see it.
const licences = [...new Set([...folders, 'node_modules/@dagrejs/graphlib'])].map((folder) => {
  const text = fs.readFileSync(path.join(root, folder, 'LICENSE'), 'utf8');
  return `${folder.split('node_modules/').at(-1)}\n\n${text}`;
});
fs.writeFileSync(path.join(outdir, 'LICENSES.txt'), licences.join('\n\n'));
