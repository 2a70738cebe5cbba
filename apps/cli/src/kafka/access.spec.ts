import { Topics } from '@reach/contracts';
import * as fc from 'fast-check';
import { installationPlan, tenantPlan } from './access.rules.ts';
import { resourceName } from './strimzi-resources.ts';

// Few letters, so that one name is often the start of another, or differs only in case.
const tenant = fc.stringMatching(/^a[a-]{0,3}$/);
const agents = fc.uniqueArray(fc.stringMatching(/^[aA][aA_-]{0,2}$/), { maxLength: 4 });
const twoTenants = fc.uniqueArray(fc.tuple(tenant, agents), { minLength: 2, maxLength: 2, selector: ([id]) => id });

const topics = new Topics();
const plansOf = (tenants) => [installationPlan(topics), ...tenants.map(([id, own]) => tenantPlan(topics, id, own))];
const covers = ({ resource }, name: string) =>
  resource.patternType === 'prefix' ? name.startsWith(resource.name) : name === resource.name;
const aclsOn = (type: string, user) => user.acls.filter(({ resource }) => resource.type === type);

test("a tenant's user reaches no topic outside its tenant, and no other user's groups", () =>
  fc.assert(
    fc.property(twoTenants, (tenants) => {
      const [internal, own, other] = plansOf(tenants);
      for (const user of own.users) {
        const foreignGroups = [...internal.users, ...own.users, ...other.users]
          .filter((one) => one !== user)
          .flatMap((one) => aclsOn('group', one).map(({ resource }) => resource.name));
        const reaches = (type) => (name) => aclsOn(type, user).some((acl) => covers(acl, name));
        expect([...internal.topics, ...other.topics].filter(reaches('topic'))).toEqual([]);
        expect(foreignGroups.filter(reaches('group'))).toEqual([]);
      }
    }),
  ));

test('every topic and user gets a Kubernetes name of its own', () =>
  fc.assert(
    fc.property(twoTenants, (tenants) => {
      const names = plansOf(tenants)
        .flatMap((plan) => [...plan.topics, ...plan.users.map(({ name }) => name)])
        .map(resourceName);
      expect(new Set(names).size).toBe(names.length);
      for (const part of names.join('.').split('.')) expect(part).toMatch(/^[a-z0-9]([a-z0-9-]*[a-z0-9])?$/);
    }),
  ));
