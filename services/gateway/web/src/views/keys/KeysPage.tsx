import { Alert, Button, Group, NativeSelect, Stack, Text, TextInput } from "@mantine/core";
import { IconLock } from "@tabler/icons-react";
import { useState } from "react";
import { api, body, type Schemas } from "@/api/client";
import { ROLES, useAction, useList, useMay, useMe, type Role } from "@/api/queries";
import { formatTime } from "@/format";
import { defineWords } from "@/language";
import { DataTable } from "@/parts/DataTable";
import { ConfirmButton, Page, Panel } from "@/parts/layout";
import { Empty, ErrorState, Loaded } from "@/parts/states";
import { useShellWords } from "@/shell/words";

const useWords = defineWords({
  title: ["Keys", "密钥"],
  hint: [
    "Give each person and each program a key of their own. Rulings and acknowledgements are kept under its name.",
    "请为每个人和每个程序分配各自的密钥。裁定和预警确认均以密钥名称记录。",
  ],
  adminsOnly: ["Only an administrator's key can manage keys", "只有管理员密钥可以管理密钥"],
  name: ["Whose it is", "使用者"],
  role: ["Role", "角色"],
  may: {
    viewer: ["Sees and exports everything, and changes nothing.", "可查看和导出全部内容，但不能作任何更改。"],
    operator: ["Also uploads, computes, trains, rules and acknowledges.", "还可上传、计算、训练、裁定和确认预警。"],
    admin: ["Also manages keys, databases and the default models.", "还可管理密钥、数据库和默认模型。"],
  },
  create: ["Create the key", "创建密钥"],
  once: (name: string) => [
    `The key of ${name}. Copy it now: it is shown only this once.`,
    `${name} 的密钥。请立即复制：密钥仅显示这一次。`,
  ],
  secret: ["New key", "新密钥"],
  link: ["Link that signs in with it", "使用此密钥登录的链接"],
  created: ["Created", "创建时间"],
  revoked: ["Revoked", "吊销时间"],
  revoke: ["Revoke", "吊销"],
  you: (name: string) => [`${name} (you)`, `${name}（您）`],
  revoking: (name: string) => [
    `The key of ${name} will stop working at once. This cannot be undone.`,
    `${name} 的密钥将立即失效，且无法恢复。`,
  ],
});

function Secret({ made }: { made: Schemas["NewKey"] }) {
  const w = useWords();
  const texts = { [w.secret]: made.secret, [w.link]: `${location.origin}/#/?key=${made.secret}` };
  return (
    <Alert title={w.once(made.name)} className="wraps">
      <Stack gap="xs">
        {Object.entries(texts).map(([label, text]) => (
          <TextInput
            key={label}
            size="xs"
            label={label}
            readOnly
            value={text}
            onFocus={({ target }) => target.select()}
          />
        ))}
      </Stack>
    </Alert>
  );
}

function NewKey() {
  const [w, { roles }] = [useWords(), useShellWords()];
  const [name, setName] = useState("");
  const [role, setRole] = useState<Role>("viewer");
  const making = useAction(() => body(api.POST("/v1/keys", { body: { name, role } })), {
    inline: true,
    onSuccess: () => setName(""),
  });
  return (
    <Panel>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          making.mutate();
        }}
      >
        <Group align="flex-end" gap="sm">
          <TextInput
            label={w.name}
            required
            withAsterisk={false}
            value={name}
            onChange={({ target }) => setName(target.value)}
          />
          <NativeSelect
            label={w.role}
            value={role}
            data={ROLES.map((value) => ({ value, label: roles[value] }))}
            onChange={({ target }) => setRole(target.value as Role)}
          />
          <Button type="submit" loading={making.isPending}>
            {w.create}
          </Button>
          <Text size="sm" c="dimmed" pb={8}>
            {w.may[role]}
          </Text>
        </Group>
      </form>
      <ErrorState error={making.error} />
      {making.data && <Secret made={making.data} />}
    </Panel>
  );
}

function KeyList() {
  const [w, { roles }] = [useWords(), useShellWords()];
  const me = useMe().data;
  const keys = useList(["keys"], (query) => api.GET("/v1/keys", { params: { query } }));
  const revoke = (key_id: string) => () => api.DELETE("/v1/keys/{key_id}", { params: { path: { key_id } } });
  return (
    <Panel>
      <Loaded query={keys}>
        {(rows) => (
          <DataTable
            name={w.title}
            rows={rows}
            more={keys.more}
            columns={[
              {
                header: w.name,
                width: 200,
                value: (key) => key.name,
                render: (key) => (key.id === me?.id ? w.you(key.name) : key.name),
              },
              { header: w.role, width: 110, value: (key) => roles[key.role] },
              { header: w.created, width: 156, value: (key) => formatTime(key.created_at) },
              { header: w.revoked, width: 156, value: (key) => key.revoked_at && formatTime(key.revoked_at) },
              {
                header: "",
                width: 80,
                render: (key) =>
                  !key.revoked_at && (
                    <ConfirmButton key={key.id} label={w.revoke} question={w.revoking(key.name)} act={revoke(key.id)} />
                  ),
              },
            ]}
          />
        )}
      </Loaded>
    </Panel>
  );
}

export default function KeysPage() {
  const w = useWords();
  return (
    <Page title={w.title} hint={w.hint}>
      {useMay("admin") ? (
        <>
          <NewKey />
          <KeyList />
        </>
      ) : (
        <Panel>
          <Empty icon={IconLock} title={w.adminsOnly} />
        </Panel>
      )}
    </Page>
  );
}
