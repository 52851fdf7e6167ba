// The endpoints that the app calls. A `get…` function always asks the server. A `known…` function falls back
// on the last answer when the server is out of reach, and a `recalled…` function only reads that answer.

import { TIME_ZONE } from "./format.js";
import { API, call, fetchFile, formOf } from "./http.js";
import { LOCALE } from "./language.js";
import { getOrRecall, recall } from "./memory.js";
import { form } from "./parts/controls.js";

const ZONE = `tz=${encodeURIComponent(TIME_ZONE)}`;

/** @type {() => Promise<Site>} */
export const getSite = () => call("GET", "/site");

/** @type {() => Promise<Site>} */
export const knownSite = () => getOrRecall("/site");

/** @type {() => Site | null} */
export const recalledSite = () => recall("/site");

/** @type {(token: string) => Promise<unknown>} */
export const pair = (token) => call("POST", "/pairing", { token });

/** @type {(person: string) => Promise<unknown>} */
export const namePhone = (person) => call("POST", "/pairing", { body: { person } });

/** @type {() => Promise<unknown>} */
export const renewPairing = () => call("POST", "/pairing");

/** @type {() => Promise<unknown>} */
export const unpair = () => call("DELETE", "/pairing");

/** @type {() => Promise<Phone[]>} */
export const getPhones = () => call("GET", "/phones");

/** @type {(person: string, role: string) => Promise<NewPhone>} */
export const addPhone = (person, role) => call("POST", "/phones", { body: { person, role } });

/** @type {(id: string) => Promise<unknown>} */
export const revokePhone = (id) => call("DELETE", `/phones/${id}`);

/** @type {() => Promise<UndeliveredAlert[]>} */
export const getAlerts = () => call("GET", "/alerts");

/** @type {(id: string) => Promise<unknown>} */
export const dismissAlert = (id) => call("DELETE", `/alerts/${id}`);

/** @type {(name: string, newName: string, confirm: boolean) => Promise<unknown>} */
export const renameFault = (name, newName, confirm) =>
  call("POST", "/faults/rename", { body: { name, new_name: newName, confirm } });

/** @type {() => Promise<Machine[]>} */
export const getMachines = () => call("GET", "/machines");

/** @type {() => Promise<Machine[]>} */
export const knownMachines = () => getOrRecall("/machines");

/** @type {() => Machine[] | null} */
export const recalledMachines = () => recall("/machines");

/** @type {(id: string) => Promise<Machine>} */
export const getMachine = (id) => call("GET", `/machines/${id}`);

/**
 * Looks in the list of all machines first, so that any machine can be opened out of reach.
 * @param {string} id
 */
export async function knownMachine(id) {
  return (await knownMachines()).find((machine) => machine.id === id) ?? getMachine(id);
}

/** @type {(details: MachineDetails) => Promise<Machine>} */
export const addMachine = (details) => call("POST", "/machines", { body: details });

/** @type {() => Promise<Machine>} */
export const addDemoMachine = () => call("POST", "/demo");

/** @type {(id: string, details: MachineChanges) => Promise<Machine>} */
export const changeMachine = (id, details) => call("PUT", `/machines/${id}`, { body: details });

/** @type {(id: string) => Promise<unknown>} */
export const deleteMachine = (id) => call("DELETE", `/machines/${id}`);

/** @type {() => Promise<DeletedMachine[]>} */
export const getDeletedMachines = () => call("GET", "/deleted-machines");

/** @type {(id: string) => Promise<Machine>} */
export const undeleteMachine = (id) => call("POST", `/machines/${id}/undelete`);

/** @type {(request: ListRequest, options: { dryRun: boolean }) => Promise<ImportedList>} */
export function importMachines({ file, sheet, columns, update }, { dryRun }) {
  const fields = { file, sheet, columns: JSON.stringify(columns), update: `${update}`, dry_run: `${dryRun}` };
  return call("POST", "/machines/import", { body: formOf(fields) });
}

/** @type {(file: File, sheet?: string) => Promise<ListLayout>} */
export const listColumns = (file, sheet = "") =>
  call("POST", "/machines/import/columns", { body: formOf({ file, sheet }) });

/** @type {(machineId: string, note: string) => Promise<Machine>} */
export const startBaseline = (machineId, note) =>
  call("POST", `/machines/${machineId}/baseline`, { body: { note } });

/** @type {(machineId: string, startedAt: string) => Promise<Machine>} */
export const undoBaseline = (machineId, startedAt) =>
  call("DELETE", `/machines/${machineId}/baseline?seen=${encodeURIComponent(startedAt)}`);

/** @type {(machineId: string) => Promise<Trend>} */
export const getTrend = (machineId) => call("GET", `/machines/${machineId}/trend`);

/** @type {(machineId: string, name: "history.csv" | "labelled.zip") => Promise<File>} */
export const getExport = (machineId, name) => fetchFile(`/machines/${machineId}/${name}?${ZONE}`);

/** @type {(machineId: string, version: number) => Promise<File>} */
export const getModelFile = (machineId, version) => fetchFile(`/machines/${machineId}/models/${version}`);

/** @type {(machineId: string) => Promise<Machine>} */
export const retrain = (machineId) => call("POST", `/machines/${machineId}/retrain`);

/** @type {(machineId: string) => Promise<ModelVersion[]>} */
export const getModels = (machineId) => call("GET", `/machines/${machineId}/models`);

/**
 * Without a file, the machine gets the server's model.
 * @type {(machineId: string, file: File | null, healthyLabel: string) => Promise<Machine>}
 */
export const importModel = (machineId, file, healthyLabel) =>
  call("POST", `/machines/${machineId}/models`, { body: formOf({ file, healthy_label: healthyLabel }) });

/** @type {(machineId: string, version: number) => Promise<Machine>} */
export const restoreModel = (machineId, version) =>
  call("POST", `/machines/${machineId}/models/${version}/restore`);

/**
 * Returns the newest recordings first.
 * @type {(machineId: string, limit: number, offset?: number) => Promise<Recording[]>}
 */
export const getRecordings = (machineId, limit, offset = 0) =>
  call("GET", `/machines/${machineId}/recordings?limit=${limit}&offset=${offset}`);

/** @type {(id: string) => Promise<Recording>} */
export const getRecording = (id) => call("GET", `/recordings/${id}`);

/** @type {(machineId: string, form: FormData, patienceMs: number) => Promise<Recording>} */
export const addRecording = (machineId, form, patienceMs) =>
  call("POST", `/machines/${machineId}/recordings`, { body: form, patienceMs });

/** @type {(machineId: string, condition: string) => Promise<Recording>} */
export const addSimulatedRecording = (machineId, condition) =>
  call("POST", `/machines/${machineId}/simulated`, { body: { condition } });

/** @type {(id: string, changes: RecordingChanges, keepModel?: boolean) => Promise<Recording>} */
export const changeRecording = (id, changes, keepModel = false) =>
  call("PATCH", `/recordings/${id}?keep_model=${keepModel}`, { body: changes });

/** @type {(id: string, machineId: string, keepModel: boolean) => Promise<Recording>} */
export const moveRecording = (id, machineId, keepModel) =>
  call("POST", `/recordings/${id}/move?keep_model=${keepModel}`, { body: { machine_id: machineId } });

/** @type {(id: string, keepModel?: boolean) => Promise<unknown>} */
export const deleteRecording = (id, keepModel = false) =>
  call("DELETE", `/recordings/${id}?keep_model=${keepModel}`);

/** @type {(recordingId: string, basis: Basis) => Promise<Evidence>} */
export const getEvidence = (recordingId, basis) =>
  call("GET", `/recordings/${recordingId}/evidence?basis=${basis}&${ZONE}`, { patienceMs: 90_000 });

/** @type {(file: File, machine: Record<string, string | null>) => Promise<Evidence>} */
export const quickCheck = (file, machine) => call("POST", "/explain", { body: formOf({ file, ...machine }) });

/** @type {(recordingId: string, basis: Basis) => string} */
export const reportAddress = (recordingId, basis) =>
  `${API}/recordings/${recordingId}/report?basis=${basis}&${ZONE}&lang=${LOCALE}`;

/** @type {(recordingId: string) => Promise<File>} */
export const getSound = (recordingId) => fetchFile(`/recordings/${recordingId}/sound`);

/** @type {(recordingId: string) => Promise<File>} */
export const getOriginal = (recordingId) => fetchFile(`/recordings/${recordingId}/original`);

/** @type {(machineId: string, id: string, rateHz: number) => Promise<unknown>} */
export const startLive = (machineId, id, rateHz) =>
  call("POST", `/machines/${machineId}/live`, { body: { id, rate_hz: rateHz } });

/** @type {(liveId: string, offset: number, blocks: Samples[], patienceMs: number) => Promise<LiveVerdict[]>} */
export const sendLiveSound = (liveId, offset, blocks, patienceMs) =>
  call("POST", `/live/${liveId}?offset=${offset}`, {
    body: new Blob(blocks, { type: "application/octet-stream" }),
    patienceMs,
  });

/** @type {(liveId: string) => Promise<unknown>} */
export const endLive = (liveId) => call("DELETE", `/live/${liveId}`);

/** @type {() => Promise<Sensor[]>} */
export const getSensors = () => call("GET", "/sensors");

/** @type {(name: string, machineIds: string[]) => Promise<NewSensor>} */
export const addSensor = (name, machineIds) =>
  call("POST", "/sensors", { body: { name, machine_ids: machineIds } });

/** @type {(id: string) => Promise<NewSensor>} */
export const renewSensor = (id) => call("POST", `/sensors/${id}/token`);

/** @type {(id: string) => Promise<unknown>} */
export const removeSensor = (id) => call("DELETE", `/sensors/${id}`);

/** @type {(id: string, machineId: string) => Promise<Gathered[]>} */
export const getGathered = (id, machineId) => call("GET", `/sensors/${id}/machines/${machineId}/gathered`);

/** @type {(id: string, machineId: string, body: Confirmation) => Promise<unknown>} */
export const confirmGathered = (id, machineId, body) =>
  call("POST", `/sensors/${id}/machines/${machineId}/gathered`, { body });

/** @type {() => Promise<OpenAction[]>} */
export const knownActions = () => getOrRecall("/actions");

/** @type {(id: string, body: { taken?: boolean, work_order?: string }) => Promise<unknown>} */
export const changeAction = (id, body) => call("PATCH", `/actions/${id}`, { body });

/** @type {(id: string, body: Answer & { note: string, recording_id: string | null }) => Promise<unknown>} */
export const closeAction = (id, body) => call("POST", `/actions/${id}/close`, { body });

/** @type {(month: string) => Promise<MonthSummary>} */
export const getSummary = (month) => call("GET", `/summary?${ZONE}${month && `&month=${month}`}`);

/** @type {() => Promise<MachineType[]>} */
export const getTypes = () => call("GET", "/types");

/** @type {(id: string) => Promise<TypeOverview>} */
export const getType = (id) => call("GET", `/types/${id}`, { patienceMs: 90_000 });

/** @type {(id: string, body: Omit<MachineType, "id">) => Promise<unknown>} */
export const changeType = (id, body) => call("PUT", `/types/${id}`, { body });

/** @type {() => Promise<File>} */
export const getMachineList = () => fetchFile("/machines.csv");

/** @type {(machineId: string, limit: number, olderThan?: number) => Promise<AuditEntry[]>} */
export function getAuditLog(machineId, limit, olderThan) {
  const wanted = Object.entries({ machine_id: machineId, limit, older_than: olderThan });
  const query = wanted.filter(([, value]) => value).map(([name, value]) => `${name}=${value}`);
  return call("GET", `/audit?${query.join("&")}`);
}

/** @type {(machineId: string) => Promise<DeletedRecording[]>} */
export const getDeletedRecordings = (machineId) =>
  call("GET", `/deleted-recordings${machineId && `?machine_id=${machineId}`}`);

/** @type {(id: string) => Promise<Recording>} */
export const undeleteRecording = (id) => call("POST", `/recordings/${id}/undelete`);
