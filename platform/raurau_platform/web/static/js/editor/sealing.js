// Encrypts what an account leaves in the browser, with a key that only that account is given.
// Unsent edits must outlast a closed tab and an expired sign-in, and yet be unreadable to the next person at the computer.
// It is ChaCha20 (RFC 8439), written out because the browser's own ciphers are missing on plain HTTP, as in many a
// classroom, and no maintained JavaScript cipher comes as a Python package. It hides the text, but does not detect tampering.

const CONSTANTS = [0x61707865, 0x3320646e, 0x79622d32, 0x6b206574];
// The columns of the 4 × 4 state, and then its diagonals.
const QUARTERS = [[0, 4, 8, 12], [1, 5, 9, 13], [2, 6, 10, 14], [3, 7, 11, 15], [0, 5, 10, 15], [1, 6, 11, 12], [2, 7, 8, 13], [3, 4, 9, 14]];

const toBase64 = (bytes) => btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
const fromBase64 = (text) => Uint8Array.from(atob(text), (character) => character.charCodeAt(0));

/** `key` is 32 bytes in Base64. */
export function seal(key, value) {
  const nonce = crypto.getRandomValues(new Uint8Array(12));
  const bytes = new TextEncoder().encode(JSON.stringify(value));
  return [nonce, chacha20(fromBase64(key), nonce, bytes)].map(toBase64);
}

/** Null if it was sealed with another key. */
export function unseal(key, sealed) {
  try {
    return JSON.parse(new TextDecoder().decode(chacha20(...[key, ...sealed].map(fromBase64))));
  } catch {
    return null;
  }
}

function chacha20(key, nonce, bytes) {
  const start = Uint32Array.of(...CONSTANTS, ...new Uint32Array(key.buffer), 0, ...new Uint32Array(nonce.buffer));
  const state = new Uint32Array(16);
  const stream = new Uint8Array(state.buffer);
  const mix = (sum, added, turned, bits) => {
    state[sum] += state[added];
    const word = state[turned] ^ state[sum];
    state[turned] = (word << bits) | (word >>> (32 - bits));
  };
  const nextBlock = () => {
    start[12] += 1;
    state.set(start);
    for (let round = 0; round < 10; round++) {
      for (const [a, b, c, d] of QUARTERS) mix(a, b, d, 16), mix(c, d, b, 12), mix(a, b, d, 8), mix(c, d, b, 7);
    }
    start.forEach((word, index) => (state[index] += word));
  };
  return bytes.map((byte, index) => {
    if (index % 64 === 0) nextBlock();
    return byte ^ stream[index % 64];
  });
}
