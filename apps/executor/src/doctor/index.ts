import type { Feature } from '@reach/service';
import { DoctorHandler } from './doctor.handler.ts';

export const doctor: Feature = { controllers: [DoctorHandler] };
