import { asText, valueAt } from '@reach/catalog';
import { isObject, type Json, type JsonObject, type SoapBackend } from '@reach/contracts';
import type { Answer, BackendRequest } from '../adapter.ts';
import type { HttpRequest } from '../http/request.rules.ts';
import { parseXml, readXmlAnswer, typed } from './xml-reader.rules.ts';
import { attribute, element, escapeXml } from './xml-writer.rules.ts';

const ENVELOPES: Record<string, string> = {
  '1.1': 'http://schemas.xmlsoap.org/soap/envelope/',
  '1.2': 'http://www.w3.org/2003/05/soap-envelope',
};
const WSS = 'http://docs.oasis-open.org/wss/2004/01/oasis-200401-wss';

/** The message was at fault, and was not processed. */
const SENDER_FAULT =
  /^(Client|Sender|VersionMismatch|MustUnderstand|DataEncodingUnknown|FailedAuthentication|InvalidSecurity\w*)(\.|$)/;

const securityHeader = ({ username = '', password = '' }: Record<string, string>) =>
  `<soap:Header><wsse:Security xmlns:wsse="${WSS}-wssecurity-secext-1.0.xsd"><wsse:UsernameToken>` +
  `<wsse:Username>${escapeXml(username)}</wsse:Username>` +
  `<wsse:Password Type="${WSS}-username-token-profile-1.0#PasswordText">${escapeXml(password)}</wsse:Password>` +
  '</wsse:UsernameToken></wsse:Security></soap:Header>';

function headersFor(version: string, action: string): Record<string, string> {
  if (version === '1.1') return { 'content-type': 'text/xml; charset=utf-8', soapaction: `"${action}"` };
  if (version === 'none') return { 'content-type': 'application/xml; charset=utf-8' };
  return { 'content-type': `application/soap+xml; charset=utf-8${action && `; action="${action}"`}` };
}

/** Document/literal: the operation's element holds the arguments. */
export function buildSoapRequest(
  backend: SoapBackend,
  call: BackendRequest,
  login?: Record<string, string>,
): HttpRequest {
  const { soap, input_schema: schema } = call.tool.manifest;
  if (!soap) throw new Error(`${call.tool.name} has no soap binding`);
  const { operation, action, path = '', namespace = backend.namespace } = soap;
  const content =
    namespace && !backend.qualified
      ? element(`m:${operation}`, call.arguments, schema, attribute('xmlns:m', namespace))
      : element(operation, call.arguments, schema, namespace && attribute('xmlns', namespace));
  const version = `${backend.envelope}`;
  const envelope = ENVELOPES[version];
  const xml = envelope
    ? `<soap:Envelope xmlns:soap="${envelope}">${login ? securityHeader(login) : ''}<soap:Body>${content}</soap:Body></soap:Envelope>`
    : content;
  const headers = headersFor(version, action);
  if (call.idempotencyKey) headers['idempotency-key'] = call.idempotencyKey;
  return { method: 'POST', path, headers, body: `<?xml version="1.0" encoding="utf-8"?>${xml}` };
}

/** One shape for the faults of both versions. Codes lose their prefixes, which are the server's to choose. */
function faultOf(fault: Json) {
  const text = (...pointers: string[]) => {
    const [found = ''] = pointers.flatMap((pointer) => valueAt(fault, pointer) ?? []);
    return asText(typed(found, { type: 'string' }));
  };
  const code = (...pointers: string[]) => text(...pointers).replace(/^[^:]*:/, '');
  return {
    code: code('/faultcode', '/Code/Value'),
    subcode: code('/Code/Subcode/Value'),
    message: text('/faultstring', '/Reason/Text'),
    detail: valueAt(fault, '/detail') ?? valueAt(fault, '/Detail') ?? null,
  };
}

/** The content of the response's element, or `{fault}`. */
export function readSoapAnswer(backend: SoapBackend, answer: Answer, schema?: JsonObject): Answer {
  if (answer.unusable || answer.body === null) return answer;
  if (backend.envelope === 'none') return { ...answer, ...readXmlAnswer(answer, schema) };
  const root = parseXml(answer.body);
  const body = root?.name === 'Envelope' ? valueAt(root.content, '/Body') : undefined;
  if (body === undefined) return { ...answer, unusable: 'not a SOAP envelope' };

  const [name, content = null] = Object.entries(isObject(body) ? body : {}).find(([key]) => !key.startsWith('@')) ?? [];
  if (name !== 'Fault') return { ...answer, body: typed(content, schema) };
  const fault = faultOf(content);
  return {
    ...answer,
    // Some servers send a fault as a success.
    status: answer.status < 300 ? 500 : answer.status,
    body: { fault },
    refusal: answer.refusal ?? (SENDER_FAULT.test(fault.code) ? 'clean' : undefined),
  };
}
