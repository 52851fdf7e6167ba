// The server enforces roles. The app only leaves out what a person could not use.
import { recalledSite } from "./api.js";

/** @type {Record<Role, { name: string, may: string }>} */
export const ROLES = {
  technician: { name: "Technician", may: "records, answers and edits machines" },
  viewer: { name: "Viewer", may: "only looks and listens" },
  admin: { name: "Admin", may: "also adds phones and deletes machines" },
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
 * Why this phone cannot use a page, or null. A bookmark or a colleague's link may lead to any.
 * @param {string} path
 */
export function barredFrom(path) {
  const role = recalledSite()?.role;
  const isAdmins = FOR_ADMINS.includes(path);
  if (!role || (isAdmins ? isAdmin() : mayChange() || !FOR_TECHNICIANS.includes(path))) return null;
  const needed = isAdmins ? "admins" : "technicians and admins";
  return `This page is for ${needed}. This phone is a ${role}'s. An admin can pair it with another role.`;
}
