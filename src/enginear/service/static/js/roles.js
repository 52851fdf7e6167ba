// The server enforces the roles. The app only hides what a person is not allowed to use.

import { recalledSite } from "./api.js";
import { t } from "./language.js";

/** @type {Record<Role, { name: string, may: string }>} */
export const ROLES = {
  technician: { name: t("Technician"), may: t("records, answers and edits machines") },
  viewer: { name: t("Viewer"), may: t("only looks and listens") },
  admin: { name: t("Admin"), may: t("also adds phones and deletes machines") },
};

export const isAdmin = () => recalledSite()?.role === "admin";

export const mayChange = () => recalledSite()?.role !== "viewer";

/** The pages that not everybody can use, by their paths in main.js. */
const FOR_ADMINS = ["/deleted", "/import", "/phones", "/sensors/add"];
const FOR_TECHNICIANS = [
  "/add",
  "/faults",
  "/gathered/ID",
  "/round",
  "/machines/ID/edit",
  "/machines/ID/live",
  "/machines/ID/record",
];

/**
 * Returns why this phone cannot use a page, or null. A bookmark or a shared link may lead to any page.
 * @param {string} path
 */
export function barredFrom(path) {
  const role = recalledSite()?.role;
  const isAdmins = FOR_ADMINS.includes(path);
  if (!role || (isAdmins ? isAdmin() : mayChange() || !FOR_TECHNICIANS.includes(path))) return null;
  const needed = isAdmins ? t("This page is for admins.") : t("This page is for technicians and admins.");
  const own = t("This phone has the role “{role}”. An admin can pair it with another role.", {
    role: ROLES[role].name,
  });
  return `${needed} ${own}`;
}
