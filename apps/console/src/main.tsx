import '@mantine/core/styles.css';
import '@mantine/charts/styles.css';
import './shell/styles.css';
import { MantineProvider } from '@mantine/core';
import { createRoot } from 'react-dom/client';
import { App } from './shell/app.tsx';
import { theme, variables } from './shell/theme.ts';

const nonce = document.querySelector('script')?.nonce ?? '';
// The style that locks scrolling behind a dialog looks for its nonce under this name.
Object.assign(globalThis, { __webpack_nonce__: nonce });

createRoot(document.getElementById('root') as HTMLElement).render(
  <MantineProvider theme={theme} cssVariablesResolver={variables} defaultColorScheme="auto" getStyleNonce={() => nonce}>
    <App />
  </MantineProvider>,
);
