import { Alert, Anchor, Button, Group, TextInput } from "@mantine/core";
import { IconLock, IconWebhook } from "@tabler/icons-react";
import { useState } from "react";
import { Link, useSearchParams } from "react-router";
import { api, body, type Schemas } from "@/api/client";
import { useAction, useList, useMay } from "@/api/queries";
import { formatTime } from "@/format";
import { defineWords } from "@/language";
import { DataTable, type Column } from "@/parts/DataTable";
import { ConfirmButton, Panel } from "@/parts/layout";
import { Empty, ErrorState, Loaded } from "@/parts/states";
import { useCommonWords } from "@/parts/words";

const useWords = defineWords({
  title: ["Webhooks", "Webhook"],
  adminsOnly: ["Only an administrator's key can manage webhooks", "只有管理员密钥可以管理 Webhook"],
  none: ["There is no webhook", "尚无 Webhook"],
  what: [
    "A webhook is an address that is sent a signed message for each alarm, and for its acknowledgement.",
    "Webhook 是一个地址，每次报警及其确认都会向它发送一条带签名的消息。",
  ],
  url: ["Address", "地址"],
  add: ["Add the webhook", "添加 Webhook"],
  once: (name: string) => [
    `The secret that signs messages to ${name}. Copy it now: it is shown only this once.`,
    `用于为发往 ${name} 的消息签名的密钥。请立即复制：仅显示这一次。`,
  ],
  secret: ["Secret", "签名密钥"],
  created: ["Created", "创建时间"],
  test: ["Send a test", "发送测试"],
  removing: (name: string) => [
    `${name} will be told of no more alarms, and its messages are deleted.`,
    `${name} 将不再收到报警通知，其消息记录也将删除。`,
  ],
  messages: (name: string) => [`Messages to ${name}`, `发往 ${name} 的消息`],
  noMessages: (name: string) => [`Nothing has been sent to ${name}`, `尚未向 ${name} 发送消息`],
  type: ["Message", "消息"],
  types: {
    "alarm.raised": ["Alarm raised", "发生报警"],
    "alarm.acknowledged": ["Alarm acknowledged", "报警已确认"],
    test: ["Test", "测试"],
  },
  statuses: { pending: ["Waiting", "等待发送"], delivered: ["Delivered", "已送达"], given_up: ["Given up", "已放弃"] },
  attempts: ["Attempts", "尝试次数"],
  error: ["Last error", "最近的错误"],
});

type Webhook = Schemas["Webhook"];
const ofWebhook = ({ id }: Webhook) => ({ path: { webhook_id: id } });

function Adding() {
  const [w, common] = [useWords(), useCommonWords()];
  const [form, setForm] = useState({ name: "", url: "" });
  const adding = useAction(() => body(api.POST("/v1/webhooks", { body: form })), {
    inline: true,
    onSuccess: () => setForm({ name: "", url: "" }),
  });
  const field = (key: keyof typeof form) => ({
    required: true,
    withAsterisk: false,
    value: form[key],
    onChange: ({ target }: { target: HTMLInputElement }) => setForm({ ...form, [key]: target.value }),
  });
  return (
    <Panel>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          adding.mutate();
        }}
      >
        <Group align="flex-end" gap="sm">
          <TextInput label={common.name} {...field("name")} />
          <TextInput label={w.url} type="url" placeholder="https://" flex="1 1 16rem" {...field("url")} />
          <Button type="submit" loading={adding.isPending}>
            {w.add}
          </Button>
        </Group>
      </form>
      <ErrorState error={adding.error} />
      {adding.data && (
        <Alert title={w.once(adding.data.name)} className="wraps">
          <TextInput label={w.secret} readOnly value={adding.data.secret} onFocus={({ target }) => target.select()} />
        </Alert>
      )}
    </Panel>
  );
}

function Messages({ webhook }: { webhook: Webhook }) {
  const [w, common] = [useWords(), useCommonWords()];
  const messages = useList(
    ["deliveries", webhook.id],
    (page) =>
      api.GET("/v1/webhooks/{webhook_id}/deliveries", {
        params: { ...ofWebhook(webhook), query: { ...page, limit: 100 } },
      }),
    { refetchInterval: 1500 },
  );
  const retrying = useAction((delivery_id: string) =>
    api.POST("/v1/webhooks/deliveries/{delivery_id}/retry", { params: { path: { delivery_id } } }),
  );
  const columns: Column<Schemas["Delivery"]>[] = [
    { header: w.created, width: 150, value: (each) => formatTime(each.created_at) },
    { header: w.type, width: 150, value: (each) => w.types[each.type] },
    { header: common.job.state, width: 90, value: (each) => w.statuses[each.status] },
    { header: w.attempts, width: 80, decimals: 0, value: (each) => each.attempts },
    { header: w.error, width: 200, value: (each) => each.last_error },
    {
      header: "",
      width: 90,
      render: (each) =>
        each.status === "given_up" && (
          <Button variant="default" size="compact-xs" onClick={() => retrying.mutate(each.id)}>
            {common.tryAgain}
          </Button>
        ),
    },
  ];
  return (
    <Panel>
      <Loaded query={messages} empty={<Empty title={w.noMessages(webhook.name)} />}>
        {(rows) => <DataTable name={w.messages(webhook.name)} rows={rows} columns={columns} more={messages.more} />}
      </Loaded>
    </Panel>
  );
}

function Listed() {
  const [w, common] = [useWords(), useCommonWords()];
  const [search, setSearch] = useSearchParams();
  const webhooks = useList(["webhooks"], (query) => api.GET("/v1/webhooks", { params: { query } }));
  // A webhook's messages go with it, so the page stops asking for them first.
  const [leaving, setLeaving] = useState<string>();
  const staying = webhooks.data?.filter(({ id }) => id !== leaving);
  const shown = staying?.find(({ id }) => id === search.get("webhook")) ?? staying?.[0];
  async function remove(webhook: Webhook) {
    setLeaving(webhook.id);
    try {
      await api.DELETE("/v1/webhooks/{webhook_id}", { params: ofWebhook(webhook) });
    } catch (error) {
      setLeaving(undefined);
      throw error;
    }
  }
  const testing = useAction((webhook: Webhook) => {
    setSearch({ webhook: webhook.id }, { replace: true });
    return api.POST("/v1/webhooks/{webhook_id}/test", { params: ofWebhook(webhook) });
  });
  const columns: Column<Webhook>[] = [
    {
      header: common.name,
      width: 140,
      value: (each) => each.name,
      render: (each) => (
        <Anchor component={Link} to={`/live/webhooks?webhook=${each.id}`} inherit>
          {each.name}
        </Anchor>
      ),
    },
    { header: w.url, width: 260, value: (each) => each.url },
    { header: w.created, width: 150, value: (each) => formatTime(each.created_at) },
    {
      header: "",
      width: 180,
      render: (each) => (
        <Group key={each.id} gap="xs" wrap="nowrap">
          <Button variant="default" size="compact-xs" onClick={() => testing.mutate(each)}>
            {w.test}
          </Button>
          <ConfirmButton label={common.remove} question={w.removing(each.name)} act={() => remove(each)} />
        </Group>
      ),
    },
  ];
  return (
    <>
      <Panel>
        <Loaded query={webhooks} empty={<Empty icon={IconWebhook} title={w.none} hint={w.what} />}>
          {(rows) => <DataTable name={w.title} rows={rows} columns={columns} isSelected={(each) => each === shown} />}
        </Loaded>
      </Panel>
      {shown && <Messages key={shown.id} webhook={shown} />}
    </>
  );
}

export default function Webhooks() {
  const w = useWords();
  return useMay("admin") ? (
    <>
      <Adding />
      <Listed />
    </>
  ) : (
    <Panel>
      <Empty icon={IconLock} title={w.adminsOnly} />
    </Panel>
  );
}
