"""The peer, in its own interpreter: make, score and write rows, and print their characters."""

import sys

import pyarrow as pa
import pyarrow.parquet as pq
import reasoning_gym

rows, out = int(sys.argv[1]), sys.argv[2]
dataset = reasoning_gym.create_dataset("gsm_symbolic", size=rows, seed=42)
questions, answers, scores = [], [], []
for index in range(rows):
    entry = dataset[index]
    questions.append(entry["question"])
    answers.append(entry["answer"])
    scores.append(dataset.score_answer(entry["answer"], entry))
pq.write_table(pa.table({"question": questions, "answer": answers, "score": scores}), out)
print(sum(map(len, questions)) + sum(map(len, answers)))
