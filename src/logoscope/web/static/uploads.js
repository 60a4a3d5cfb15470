// Sending photos and videos to a search.

import { address, api, upload } from "./api.js";

const UPLOADS_AT_ONCE = 3;

export const tooLarge = (path, limit) => `${path} is larger than the limit of ${(limit / 1e6).toLocaleString("en")} MB`;

/** The server notes the files that it refuses. Any other failure ends the upload, and leaves the search a draft. */
export async function sendAll(job, files, onShare) {
  await api("GET", `/jobs/${job.id}`); // This signs in again, if need be.
  const [queue, total] = [[...files].reverse(), files.reduce((sum, { file }) => sum + file.size, 1)];
  let [done, failure] = [0, null];
  const sender = async () => {
    while (queue.length && !failure) {
      const { file, path } = queue.pop();
      let sent = 0;
      const advance = (bytes) => {
        onShare((done += bytes - sent) / total);
        sent = bytes;
      };
      await upload(address(`/jobs/${job.id}/files`, { name: path }), file, advance).catch((error) => {
        if (error.status !== 422) failure ??= error;
      });
    }
  };
  const warn = (event) => event.preventDefault();
  addEventListener("beforeunload", warn);
  await Promise.all(Array.from({ length: UPLOADS_AT_ONCE }, sender));
  removeEventListener("beforeunload", warn);
  if (failure) throw failure;
}

export async function sendAndStart(job, files, onShare) {
  await sendAll(job, files, onShare);
  const sent = await api("PATCH", `/jobs/${job.id}`, { json: { expected_files: 0 } }); // Some may have been copies.
  if (sent.files) await api("POST", `/jobs/${job.id}/start`);
}

/** The logos of one drop, in parts that each fit a request. */
export function logoBatches(picked, limit) {
  const MOST_FILES = 1000; // of a form
  const MOST_SENT_SINGLY = 20; // so that each appears when it is ready
  const HEADER_BYTES = 1000; // of a file in a form, at most
  const singly = picked.length <= MOST_SENT_SINGLY && picked.every(({ path }) => !path.includes("/"));
  const batches = [];
  let bytes = Infinity;
  for (const item of picked) {
    const size = item.file.size + HEADER_BYTES;
    if (singly || (bytes += size) > limit || batches.at(-1).length === MOST_FILES) {
      batches.push([]);
      bytes = size;
    }
    batches.at(-1).push(item);
  }
  return batches;
}
