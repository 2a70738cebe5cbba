import type { Feature } from '@reach/service';
import { DoctorController } from './doctor.controller.ts';

export const doctor: Feature = { controllers: [DoctorController] };
