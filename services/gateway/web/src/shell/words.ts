import { defineWords } from "@/language";

export const useShellWords = defineWords({
  tagline: ["Failure, bursting liability and crack type of coal and rock", "煤岩破坏概率、冲击倾向性与裂纹类型"],
  signIn: ["Sign in", "登录"],
  signOut: ["Sign out", "退出"],
  key: ["Key", "密钥"],
  keyHint: [
    "Paste the key that your administrator gave you. A new server prints its first key when it starts.",
    "请粘贴管理员提供的密钥。新服务器首次启动时会显示第一个密钥。",
  ],
  refused: ["This key is unknown or revoked.", "此密钥不存在或已被吊销。"],
  language: ["Language", "语言"],
  navigation: ["Views", "导航"],
  api: ["API reference", "API 文档"],
  roles: { viewer: ["Viewer", "查看者"], operator: ["Operator", "操作员"], admin: ["Administrator", "管理员"] },
  lost: [
    "Connection lost. What you see may be out of date. Reconnecting…",
    "连接已断开，页面内容可能已过时。正在重新连接……",
  ],
  nowhere: ["There is no such page", "页面不存在"],
  toStart: ["Go to the start", "返回首页"],
});
