import { Button, Group, Modal, Paper, Stack, Tabs, Text, Title } from "@mantine/core";
import { useDisclosure, useDocumentTitle } from "@mantine/hooks";
import { IconEye } from "@tabler/icons-react";
import type { ReactNode } from "react";
import { useLocation, useNavigate } from "react-router";
import { useAction, useMay, type Role } from "@/api/queries";
import { Empty } from "@/parts/states";
import { useCommonWords } from "@/parts/words";

type Titled = { title: string; hint?: ReactNode; actions?: ReactNode; children?: ReactNode };

function Heading({ title, hint, actions, order }: Titled & { order: 1 | 2 }) {
  return (
    <Group justify="space-between" align="flex-start" gap="xs">
      <div style={{ flex: "1 1 16rem", minWidth: 0 }}>
        <Title order={order} className="wraps">
          {title}
        </Title>
        {hint && (
          <Text component="div" size="sm" c="dimmed" className="wraps">
            {hint}
          </Text>
        )}
      </div>
      {actions && <Group gap="xs">{actions}</Group>}
    </Group>
  );
}

/** A whole page: its heading, which also names the browser's tab, and its content. */
export function Page({ children, ...heading }: Titled) {
  useDocumentTitle(`${heading.title} · rocksense`);
  return (
    <Stack>
      <Heading order={1} {...heading} />
      {children}
    </Stack>
  );
}

export function Panel({ children, ...heading }: Partial<Titled>) {
  return (
    <Paper component="section" withBorder p="md" miw={0}>
      <Stack gap="sm" h="100%">
        {heading.title && <Heading order={2} {...heading} title={heading.title} />}
        {children}
      </Stack>
    </Paper>
  );
}

/** Tabs that each have an address: `tabs` maps addresses to labels, and the children are the view's routes. */
export function AddressTabs({ tabs, children }: { tabs: Record<string, string>; children: ReactNode }) {
  const { pathname } = useLocation();
  const navigate = useNavigate();
  const addresses = Object.keys(tabs);
  const at = String(
    Math.max(
      0,
      addresses.findLastIndex((address) => pathname.startsWith(address)),
    ),
  );
  return (
    <Tabs value={at} onChange={(index) => navigate(addresses[Number(index)]!)}>
      <Tabs.List>
        {addresses.map((address, index) => (
          <Tabs.Tab key={address} value={String(index)}>
            {tabs[address]}
          </Tabs.Tab>
        ))}
      </Tabs.List>
      <Tabs.Panel value={at} pt="md">
        <Stack>{children}</Stack>
      </Tabs.Panel>
    </Tabs>
  );
}

/** One figure with its label. */
export function Stat({ label, children, hint }: { label: string; children: ReactNode; hint?: ReactNode }) {
  return (
    <div>
      <Text size="xs" c="dimmed">
        {label}
      </Text>
      <Text component="div" fz={22} fw={600} lh={1.3}>
        {children}
      </Text>
      {hint && (
        <Text size="xs" c="dimmed">
          {hint}
        </Text>
      )}
    </div>
  );
}

/** Controls for keys of at least this role. With `explain`, other keys are told why there are none. */
export function May({ role = "operator", explain, children }: { role?: Role; explain?: boolean; children: ReactNode }) {
  const w = useCommonWords();
  if (useMay(role)) return children;
  return (
    explain && (
      <Panel>
        <Empty icon={IconEye} title={w.viewOnly} hint={w.viewOnlyHint} />
      </Panel>
    )
  );
}

/** A button for what cannot be undone. It asks `question` first. */
export function ConfirmButton({
  label,
  question,
  act,
}: {
  label: string;
  question: string;
  act: () => Promise<unknown>;
}) {
  const w = useCommonWords();
  const [asking, { open, close }] = useDisclosure();
  const action = useAction(act, { onSuccess: close });
  return (
    <>
      <Button variant="subtle" color="red" c="red.9" size="compact-xs" onClick={open}>
        {label}
      </Button>
      {asking && (
        <Modal opened onClose={close} title={label}>
          <Text size="sm" className="wraps">
            {question}
          </Text>
          <Group justify="flex-end" mt="md">
            <Button variant="default" onClick={close}>
              {w.cancel}
            </Button>
            <Button color="red.9" loading={action.isPending} onClick={() => action.mutate()}>
              {label}
            </Button>
          </Group>
        </Modal>
      )}
    </>
  );
}
