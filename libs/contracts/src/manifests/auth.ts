import { z } from 'zod';
import { HOUR_MS } from '../limits.ts';
import { JsonPointer, Milliseconds, SecretRef } from './common.ts';

export const TextOrSecret = z.union([z.string(), SecretRef], 'must be text, or { secret: name }');
export type TextOrSecret = z.infer<typeof TextOrSecret>;

const HeaderName = z.string().regex(/^[\w!#$%&'*+.^`|~-]+$/, 'must be the name of an HTTP header');

const TokenUrl = z
  .url({ protocol: /^https?$/, error: 'must be an http or https URL', abort: true })
  .refine((text) => !new URL(text).username && !new URL(text).password, 'must have no credentials');

const lifetime = { ttl_ms: Milliseconds.default(HOUR_MS).describe("A token's life, where its issuer doesn't say") };

const oauthClient = {
  token_url: TokenUrl,
  client_id: TextOrSecret,
  client_auth: z.enum(['basic', 'body']).default('basic').describe("Where the client's id and secret are sent"),
  scopes: z.array(z.string()).default([]),
  parameters: z.record(z.string(), TextOrSecret).default({}).describe('More form fields, such as audience or resource'),
  ...lifetime,
};

export const Auth = z.discriminatedUnion('type', [
  z.strictObject({
    type: z.literal('api_key'),
    in: z.enum(['header', 'query', 'cookie']).default('header'),
    name: z.string().min(1),
    prefix: z.string().default(''),
    key: SecretRef,
  }),
  z.strictObject({ type: z.literal('basic'), username: TextOrSecret, password: SecretRef.optional() }),
  z.strictObject({ type: z.literal('bearer'), token: SecretRef }),
  z.strictObject({ type: z.literal('client_credentials'), ...oauthClient, client_secret: SecretRef }),
  z.strictObject({
    type: z.literal('login'),
    url: TokenUrl,
    format: z.enum(['json', 'form']).default('json'),
    body: z.record(z.string(), TextOrSecret),
    token: JsonPointer.default('/token').describe('Where the answer has the token'),
    expires_in: JsonPointer.default('/expires_in').describe('Where the answer has its life in seconds'),
    header: HeaderName.default('authorization'),
    prefix: z.string().optional().describe('By default "Bearer " in the authorization header, and none in another'),
    ...lifetime,
  }),
  z.strictObject({
    type: z.literal('token_exchange'),
    ...oauthClient,
    client_secret: SecretRef.optional(),
    grant: z.enum(['token_exchange', 'jwt_bearer']).default('token_exchange').describe('RFC 8693, or RFC 7523'),
    signing_key: SecretRef.describe('A private key in PEM, which signs the statement of who the user is'),
    key_id: z.string().optional(),
    issuer: z.string().optional().describe("The statement's iss; by default the client's id"),
    audience: z.string().optional().describe("The statement's aud; by default the token URL"),
  }),
]);
export type Auth = z.infer<typeof Auth>;

/** The fields of every backend that is reached over HTTP. */
export const backendCredentials = {
  auth: Auth.optional(),
  headers: z.record(HeaderName, TextOrSecret).optional().describe('Sent with every request'),
};
export type BackendCredentials = z.infer<z.ZodObject<typeof backendCredentials>>;
