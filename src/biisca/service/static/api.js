// Calls to the service. Paths are relative, so that the page also works under a proxy's prefix.

let key = null;

export function useKey(given) {
  key = given;
}

export const byId = (id) => document.getElementById(id);

// Gives the response, or throws an error whose message is fit to show.
export async function call(path, options = {}) {
  const headers = { ...options.headers, ...(key && { Authorization: `Bearer ${key}` }) };
  const response = await fetch(path, { ...options, headers }).catch((error) => {
    throw error.name === "AbortError" ? error : new Error("The service cannot be reached. Is it still running?");
  });
  if (response.ok) return response;
  if (response.status === 401) {
    byId("key-form").hidden = false;
    throw new Error(key ? "That key was not accepted." : "Enter the API key above.");
  }
  const problem = await response.json().catch(() => ({}));
  throw new Error(problem.error ?? `The service answered ${response.status}.`);
}
