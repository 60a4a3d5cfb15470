// Cutting a logo from a photo.

import { form, request } from "./api.js";
import { editBox } from "./editor.js";

/** Calls `save(brand, box)` with the box in the photo's full-size pixels. */
export async function cropDialog(file, choices, save) {
  const response = await request("POST", "/preview", { query: { side: 4096 }, body: form({ file }) });
  const size = { width: +response.headers.get("Picture-Width"), height: +response.headers.get("Picture-Height") };
  const src = URL.createObjectURL(await response.blob());
  await editBox({ title: "Drag a tight box around the logo", src, size, choices, action: "Add logo", save });
  URL.revokeObjectURL(src);
}
