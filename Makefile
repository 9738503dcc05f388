# The README gives the plain commands behind run, test and lab.
PYTHON ?= python3
BIN := .venv/bin
READY := .venv/ready

.PHONY: run test lab lint book student refresh results benchmark

run: $(READY)
	$(BIN)/hswlm run $(ARGS)

test: $(READY)
	-$(BIN)/hswlm setup
	$(BIN)/pytest -n 2 --dist loadscope $(ARGS)

lab: $(READY)
	$(BIN)/jupyter lab notebooks

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

book: $(READY)
	$(BIN)/sphinx-build -q -W -c docs . build/book

student: $(READY)
	$(BIN)/hswlm copy build/student --student

# Store fresh outputs in the notebooks, after a change that is meant to alter them.
refresh: $(READY)
	HSWLM_QUIET=1 $(BIN)/jupyter nbconvert --to notebook --inplace --execute \
		--ExecutePreprocessor.record_timing=False --ExecutePreprocessor.store_widget_state=False \
		--CoalesceStreamsPreprocessor.enabled=True notebooks/*.ipynb

results: $(READY)
	$(BIN)/python data/regenerate.py --dutch "$(DUTCH)" --german "$(GERMAN)"

benchmark: $(READY)
	$(BIN)/python -m pip install --quiet flashtext spacy statsmodels
	$(BIN)/python -m pip install --quiet --no-deps scattertext wayward
	$(BIN)/python -m tests.benchmarks $(ARGS)

$(READY): pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --editable ".[test]"
	touch $@
