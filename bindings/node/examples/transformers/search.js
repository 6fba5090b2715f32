// Ranks sentences by how near they are in meaning to a question, with MiniLM in Transformers.js.
//
//     node search.js ["a question" "a sentence" ...]

import { transformers } from "./load.js";

const MODEL = "Xenova/all-MiniLM-L6-v2";
// WebNN's shapes are fixed, so every text is padded or cut to this many tokens.
const LENGTH = 64;

const SAMPLE = [
  "What do pandas eat?",
  "The train to Lyon leaves at noon.",
  "Bamboo makes up nearly all of the giant panda's diet.",
  "A shader is a small program that runs on a GPU.",
  "Bears catch salmon in autumn.",
];
const [question = "", ...sentences] = process.argv.length > 2 ? process.argv.slice(2) : SAMPLE;

const tokenizer = await transformers.AutoTokenizer.from_pretrained(MODEL);
const model = await transformers.AutoModel.from_pretrained(MODEL, {
  device: "webnn-gpu",
  dtype: "fp32",
  session_options: { freeDimensionOverrides: { batch_size: 1, sequence_length: LENGTH } },
});

/** @param {string} text */
async function embed(text) {
  const tokens = tokenizer(text, { padding: "max_length", truncation: true, max_length: LENGTH });
  const { last_hidden_state: states } = await model(tokens);
  return /** @type {number[]} */ (transformers.mean_pooling(states, tokens.attention_mask).tolist()[0]);
}

const asked = await embed(question);
const ranked = [];
for (const sentence of sentences)
  ranked.push({ sentence, score: transformers.cos_sim(asked, await embed(sentence)) });
await model.dispose();

console.log(question);
for (const { sentence, score } of ranked.sort((a, b) => b.score - a.score)) {
  console.log(`${score.toFixed(3).padStart(7)}  ${sentence}`);
}
