// The servers of `npm run test:k8s`. The API server has no nodes or controllers, so it judges objects and runs none.
import { generateKeyPairSync, randomBytes } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { HOST, RECIPES } from './recipes.js';

export const KUBERNETES_PORTS = ['etcd', 'etcdPeer', 'kubernetes'];

const flags = (settings) => Object.entries(settings).map(([name, value]) => `--${name}=${value}`);

/** The plain listener is the administrator's. On the other, a user may do only what ACLs allow. */
const kafka = (folder, ports) =>
  RECIPES.kafka(folder, ports, {
    'authorizer.class.name': 'org.apache.kafka.metadata.authorizer.StandardAuthorizer',
    'super.users': 'User:ANONYMOUS',
  });

function etcd(folder, ports) {
  const [clients, peers] = [`http://${HOST}:${ports.etcd}`, `http://${HOST}:${ports.etcdPeer}`];
  const settings = {
    'data-dir': join(folder, 'etcd'),
    'listen-client-urls': clients,
    'advertise-client-urls': clients,
    'listen-peer-urls': peers,
    'initial-advertise-peer-urls': peers,
    'initial-cluster': `default=${peers}`,
    'unsafe-no-fsync': true,
  };
  return { command: ['etcd', ...flags(settings)], stopSignal: 'SIGKILL', readyLine: 'ready to serve client requests' };
}

function kubernetes(folder, ports) {
  const write = (name, text) => {
    writeFileSync(join(folder, name), text, { mode: 0o600 });
    return join(folder, name);
  };
  const token = randomBytes(16).toString('hex');
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const key = write('service-accounts.pem', privateKey.export({ type: 'sec1', format: 'pem' }));
  const certificates = join(folder, 'kubernetes');
  const settings = {
    'bind-address': HOST,
    'advertise-address': HOST,
    'secure-port': ports.kubernetes,
    'etcd-servers': `http://${HOST}:${ports.etcd}`,
    'endpoint-reconciler-type': 'none',
    'cert-dir': certificates,
    'token-auth-file': write('tokens.csv', `${token},admin,admin,system:masters\n`),
    'authorization-mode': 'RBAC',
    'service-account-issuer': `https://${HOST}`,
    'service-account-key-file': key,
    'service-account-signing-key-file': key,
    'service-cluster-ip-range': '10.96.0.0/24',
  };
  const cluster = {
    server: `https://${HOST}:${ports.kubernetes}`,
    'certificate-authority': join(certificates, 'apiserver.crt'),
  };
  const config = {
    clusters: [{ name: 'local', cluster }],
    users: [{ name: 'admin', user: { token } }],
    contexts: [{ name: 'local', context: { cluster: 'local', user: 'admin' } }],
    'current-context': 'local',
  };
  return {
    command: ['kube-apiserver', ...flags(settings)],
    stopSignal: 'SIGKILL',
    readyLine: 'Serving securely',
    variables: { LOCAL_KUBECONFIG: write('kubeconfig.json', JSON.stringify(config)) },
  };
}

export const KUBERNETES_RECIPES = { etcd, kafka, postgres: RECIPES.postgres, valkey: RECIPES.valkey, kubernetes };
