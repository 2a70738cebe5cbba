import type { Feature } from '@reach/service';
import { CookieDoor } from './cookie-door.ts';
import { Cookies } from './cookies.ts';
import { OidcClient } from './oidc.client.ts';
import { ConsolePageController } from './page.controller.ts';
import { ConsoleSessions } from './sessions.ts';
import { ConsoleSignInController } from './sign-in.controller.ts';
import { Vault } from './vault.ts';

export const webConsole: Feature = {
  controllers: [ConsolePageController, ConsoleSignInController],
  providers: [ConsoleSessions, CookieDoor, Cookies, OidcClient, Vault],
};
