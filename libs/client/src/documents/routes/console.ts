import {
  ADMIN_SCOPE,
  BackendStates,
  ConsoleSession,
  ConsoleSignIn,
  DirectoryQuery,
  DoctorReport,
  ToolDetails,
  ToolDirectory,
  Traffic,
  TrafficQuery,
  TrialBody,
} from '@reach/contracts';
import type { Route, Routes } from '../route.ts';

export const overview: Routes = {
  'GET /v1/traffic': {
    summary: 'Count calls, failures and latency over time; needs reach.audit or reach.admin',
    query: TrafficQuery,
    answer: Traffic,
  },
  'GET /v1/backends': {
    summary: "Show each backend's health and breakers; needs reach.audit or reach.admin",
    answer: BackendStates,
  },
  'GET /v1/directory': { summary: 'Browse the tools', query: DirectoryQuery, answer: ToolDirectory },
  'GET /v1/directory/{tool}': { summary: 'Describe a tool to a person', answer: ToolDetails },
  'POST /v1/catalog/trials': {
    summary: 'Run the doctor on additions without publishing them',
    scope: ADMIN_SCOPE,
    body: TrialBody,
    answer: DoctorReport,
  },
};

const page: Route = { summary: 'The web console', scope: false, answer: 'text/html' };

export const webConsole: Routes = {
  'GET /console': page,
  'GET /console/{page}': page,
  'GET /console/{page}/{id}': page,
  'GET /console/assets/{file}': { summary: "One of the console's files", scope: false, answer: '*/*' },
  'GET /console/auth/session': { summary: "Read the cookie's session", scope: false, answer: ConsoleSession },
  'POST /console/auth/session': {
    summary: 'Sign in with a one-time link or a token',
    scope: false,
    body: ConsoleSignIn,
    answer: ConsoleSession,
  },
  'DELETE /console/auth/session': { summary: 'Sign out', scope: false },
  'GET /console/auth/start': { summary: 'Begin a sign-in', scope: false, also: { 303: 'To the issuer' } },
  'GET /console/auth/callback': { summary: 'Finish a sign-in', scope: false, also: { 303: 'To the console' } },
};
