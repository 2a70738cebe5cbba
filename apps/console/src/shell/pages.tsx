import { GraphIcon, HistoryIcon, InboxIcon, PlusCircleIcon, ShieldCheckIcon, ToolsIcon } from '@primer/octicons-react';
import { type ComponentType, lazy } from 'react';
import { ApprovalPage, Approvals } from '../approvals/approvals.tsx';
import { Inbox } from '../approvals/inbox.tsx';
import { Calls } from '../calls/calls.tsx';
import { RequestPage } from '../calls/request.tsx';
import type { Phrase } from '../language/language.ts';
import { ToolPage } from '../tools/tool.tsx';
import { Tools } from '../tools/tools.tsx';
import type { Viewer } from './session.ts';

// The charts and the YAML writer are large, and an approver's phone needs neither.
const Overview = lazy(async () => ({ default: (await import('../overview/overview.tsx')).Overview }));
const AddTool = lazy(async () => ({ default: (await import('../add/add-tool.tsx')).AddTool }));

export interface Section {
  path: string;
  title: Phrase;
  Icon: ComponentType;
  List: ComponentType;
  One?: ComponentType<{ id: string }>;
  /** Only what is offered depends on this. The API decides what is allowed. */
  isFor: (viewer: Viewer) => boolean;
}

export const SECTIONS: Section[] = [
  { path: 'overview', title: 'Overview', Icon: GraphIcon, List: Overview, isFor: ({ can }) => can.audit || can.admin },
  {
    path: 'approvals',
    title: 'Approvals',
    Icon: ShieldCheckIcon,
    List: Approvals,
    One: ApprovalPage,
    isFor: ({ can, operator }) => can.approve || operator,
  },
  { path: 'inbox', title: 'Inbox', Icon: InboxIcon, List: Inbox, isFor: ({ user }) => user !== undefined },
  { path: 'calls', title: 'Calls', Icon: HistoryIcon, List: Calls, One: RequestPage, isFor: ({ can }) => can.audit },
  { path: 'tools', title: 'Tools', Icon: ToolsIcon, List: Tools, One: ToolPage, isFor: () => true },
  { path: 'add', title: 'Add a tool', Icon: PlusCircleIcon, List: AddTool, isFor: ({ can }) => can.admin },
];
