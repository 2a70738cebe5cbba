import manifest from '../../../../package.json' with { type: 'json' };

export const infoFor = (title: string, description: string) => ({
  title,
  version: manifest.version,
  description,
  license: { name: manifest.license, url: 'https://www.apache.org/licenses/LICENSE-2.0' },
});
