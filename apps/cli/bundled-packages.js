// Finding and compiling some 2,000 files was most of a start, so the packages that every start loads are bundled.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

// Not kafkajs, whose files the bus patches, nor what reads files of its own or loads only on demand.
// Of a CommonJS package here, `await import()` gives only `default`.
const AT_START = new Set([
  '@marcbachmann/cel-js',
  '@nestjs/common',
  '@nestjs/core',
  '@nestjs/microservices',
  '@nestjs/platform-fastify',
  '@opentelemetry/api',
  'ajv',
  'ajv-formats',
  'chokidar',
  'commander',
  'fastify',
  'jose',
  'js-yaml',
  'openapi-sampler',
  'pino',
  'reflect-metadata',
  'rxjs',
  'typeorm',
  'undici',
  'yaml',
  'zod',
]);

const NAME = '(?:@[^/]+/)?[^/]+';
const packageIn = (specifier) => new RegExp(NAME).exec(specifier)[0];
const folderOf = (file) => new RegExp(`^(.*/)?node_modules/${NAME}`).exec(file.replaceAll('\\', '/'))?.[0];
const manifestIn = (folder) => JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));

/** A bundled package brings its own dependencies, but none of its optional drivers. */
export function isBundled(specifier, importer) {
  const [name, folder] = [packageIn(specifier), folderOf(importer)];
  return AT_START.has(name) || (folder !== undefined && name in (manifestIn(folder).dependencies ?? {}));
}

/** The licence of each package that these source files belong to. */
export function licensesOf(files) {
  const folders = [...new Set(files.map(folderOf).filter(Boolean))].sort((a, b) => a.localeCompare(b));
  const notices = folders.map((folder) => {
    const { name, version, license } = manifestIn(folder);
    const texts = readdirSync(folder)
      .filter((file) => /^(licen[cs]e|notice)/i.test(file))
      .map((file) => readFileSync(join(folder, file), 'utf8').trim());
    return [`${name} ${version} (${license})`, ...texts].join('\n\n');
  });
  return `${notices.join(`\n\n${'='.repeat(80)}\n\n`)}\n`;
}
