import { defineService } from '@reach/service';
import { grants } from './grants/index.ts';

class PermissionModule {}

export const permission = defineService(PermissionModule, [grants]);
