# Each target installs what it needs into .venv, and the .NET SDK into .dotnet.

PYTHON ?= python3
BIN := .venv/bin
HB := $(BIN)/hb

ifeq ($(shell command -v dotnet),)
SDK := .dotnet/lib/dotnet/dotnet
export DOTNET_ROOT := $(CURDIR)/.dotnet/lib/dotnet
export PATH := $(DOTNET_ROOT):$(PATH)
endif

.PHONY: test lint pytest demo bench generate

test: lint pytest

lint: .venv/with-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

pytest: .venv/with-dev $(SDK)
	$(BIN)/pytest -n 2 --dist loadgroup

demo: .venv/with-reduce
	$(BIN)/python demo/digits.py

# ROWS="1 4" picks rows, and SCALE=0.1 shrinks the data.
bench: .venv/with-bench $(SDK)
	$(BIN)/python -m benchmarks $(ROWS) $(if $(SCALE),--scale $(SCALE))

generate: | $(HB)
	$(HB) build definitions/Prelude --all --out generated/hb_prelude
	$(HB) build definitions/Prelude --all --out generated/dotnet --target csharp --namespace Hb.Prelude

$(BIN)/python:
	$(PYTHON) -m venv .venv

$(HB): | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .

.venv/with-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --no-compile --editable ".[reduce,$*]"
	@touch $@

.dotnet/lib/dotnet/dotnet:
ifneq ($(shell command -v micromamba),)
	micromamba create --yes --quiet --prefix "$(CURDIR)/.dotnet" --channel conda-forge "dotnet-sdk=10"
else
	@echo "C# is skipped: it needs the .NET 10 SDK on PATH, or micromamba to install it."
endif
