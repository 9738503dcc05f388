"""Regenerate chosen.csv: python data/tlm/chosen.py FOLDER GERMAN

FOLDER is as for regenerate.py, and GERMAN the German parliament. It needs the extra "embeddings".
"""

import argparse
from pathlib import Path

import pandas as pd
from regenerate import FILES

import hswlm
from hswlm.experiments import texts_of

MINILM = "sentence-transformers/all-MiniLM-L6-v2"
DRAWS, SEED = 10, 300  # no setting was chosen on these draws

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("folder", type=Path)
parser.add_argument("german", type=Path)
arguments, tables = parser.parse_args(), {}
for name, file in FILES.items():
    documents = pd.read_parquet(arguments.folder / f"{file}.parquet")
    vectors = hswlm.embed(texts := texts_of(documents), MINILM)
    tables[name] = hswlm.experiments.with_few_labels(
        texts, documents["topic"], 30, vectors, DRAWS, SEED
    )
german = hswlm.read_corpus(arguments.german, where="period=2005-2009").sample(3000, random_state=0)
tables["German status"] = hswlm.experiments.with_few_labels(
    german["text"], german["status"], 30, None, DRAWS, SEED
)
table = pd.concat(tables, names=["collection"]).reset_index("collection").round(2)
hswlm.write_table(table, Path(__file__).with_name("chosen.csv"), overwrite=True)
