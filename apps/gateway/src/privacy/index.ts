import type { Feature } from '@reach/service';
import { OwnUserData } from './own-user-data.ts';
import { UserRequestsStore } from './user-requests.store.ts';
import { UsersController } from './users.controller.ts';

export const privacy: Feature = { controllers: [UsersController], providers: [OwnUserData, UserRequestsStore] };
