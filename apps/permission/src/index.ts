import { Module } from '@nestjs/common';
import { AuthorizeHandler } from './grants/authorize.handler.ts';

@Module({ controllers: [AuthorizeHandler] })
export class PermissionModule {}
