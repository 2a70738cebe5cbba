// A SOAP ERP with WS-Security. It needs the `soap` package.
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { listen } from 'soap';

const stock = new Map([['0042', 10]]);

const fault = (faultcode, faultstring) => ({ Fault: { faultcode, faultstring, statusCode: 500 } });

function available(sku) {
  if (!stock.has(sku)) throw fault('soap:Client', `There is no article ${sku} in table ART_MASTER`);
  return stock.get(sku);
}

const Stock = {
  GetStock: ({ sku }) => ({ sku, available: available(sku), bin: ['A-7'] }),
  Reserve({ sku, quantity, note }) {
    if (sku === 'locked') throw fault('soap:Server', 'Deadlock in table ART_MASTER');
    if (available(sku) < quantity) throw fault('soap:Server', 'OUT_OF_STOCK');
    stock.set(sku, available(sku) - quantity);
    return { left: available(sku), ...(note && { note }) };
  },
};

const server = createServer((_request, response) => response.writeHead(404).end());
server.listen(Number(process.argv[2] ?? 8712), '127.0.0.1', () => {
  const wsdl = readFileSync(new URL('erp.wsdl', import.meta.url), 'utf8');
  const erp = listen(server, '/erp', { Erp: { Stock } }, wsdl, () =>
    console.log(`The ERP is at 127.0.0.1:${server.address().port}`),
  );
  erp.authenticate = ({ UsernameToken: { Username, Password } }) =>
    Username === 'agent-reach' && Password.$value === 'example-erp-password';
});
