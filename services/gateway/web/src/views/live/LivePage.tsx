import { lazy, Suspense } from "react";
import { Route, Routes, useLocation } from "react-router";
import { useMay } from "@/api/queries";
import { defineWords } from "@/language";
import { AddressTabs, Page } from "@/parts/layout";
import { Loading } from "@/parts/states";
import { AlarmHistory, useAlarms, WaitingAlarms } from "./Alarms";
import { Sound } from "./Sound";
import { StreamPage } from "./StreamPage";
import { Streams } from "./Streams";

const Webhooks = lazy(() => import("./Webhooks"));

const useWords = defineWords({
  title: ["Live monitoring", "实时监测"],
  hint: ["A laboratory method, and no certified safety system.", "实验室方法，不是经认证的安全系统。"],
  tabs: { "/live": ["Streams", "数据流"], "/live/alarms": ["Alarms", "报警记录"] },
  webhooks: ["Webhooks", "Webhook 通知"],
});

export default function LivePage() {
  const w = useWords();
  const { pathname } = useLocation();
  const waiting = useAlarms({ acknowledged: false }).data ?? [];
  const tabs = useMay("admin") ? { ...w.tabs, "/live/webhooks": w.webhooks } : w.tabs;
  return (
    <Page title={w.title} hint={w.hint} actions={<Sound ringing={waiting.length > 0} />}>
      <WaitingAlarms alarms={waiting.filter((alarm) => !pathname.endsWith(alarm.stream_id))} />
      <Routes>
        <Route path="failure/:streamId" element={<StreamPage task="failure" />} />
        <Route path="crack/:streamId" element={<StreamPage task="crack" />} />
        {(
          [
            ["alarms", AlarmHistory],
            ["webhooks", Webhooks],
            ["*", Streams],
          ] as const
        ).map(([path, Tab]) => (
          <Route
            key={path}
            path={path}
            element={
              <AddressTabs tabs={tabs}>
                <Suspense fallback={<Loading />}>
                  <Tab />
                </Suspense>
              </AddressTabs>
            }
          />
        ))}
      </Routes>
    </Page>
  );
}
