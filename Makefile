# Everything here installs what it needs into .venv. It takes Python 3.10 to 3.13, a C++ compiler and x86-64 Linux.
PYTHON ?= python3
# cpu or gpu. Changing it replaces one onnxruntime with the other; later calls keep the choice.
RUNTIME ?= $(if $(wildcard .venv/installed-gpu),gpu,cpu)

BIN := .venv/bin
INSTALLED := .venv/installed-$(RUNTIME)
BUILD_INPUTS := pyproject.toml setup.py requirements.txt constraints.txt CMakeLists.txt package.xml \
	$(wildcard msg/* compat/*/msg/* launch/*.py config/* scripts/* cmake/*)

# These tests start nodes. They run beside the others, and one at a time so that no two share a DDS domain.
# The last two start worker processes, and make the two halves about as long.
LIVE_TESTS := test/nodes test/outputs test/released test/recordings/test_sensorrainfall_live.py \
	test/tools/checks/test_bench.py test/tools/doctor/test_doctor_live.py test/tools/watch \
	test/tools/campaign test/tools/replay

export ORT_DISABLE_TELEMETRY := 1
export HF_HUB_DISABLE_TELEMETRY := 1
# A sourced ROS installation, or another environment with the ROS wheels, must not leak into this one.
unexport PYTHONPATH AMENT_PREFIX_PATH CMAKE_PREFIX_PATH _ROS_WHEELS_BOOTSTRAP_COMPLETE

.PHONY: setup demo test test-live test-offline test-packaging lint benchmark

setup: $(INSTALLED)
	$(BIN)/pcd model fetch

demo: setup
	@$(BIN)/pcd demo --out out/demo

test: setup
	@$(MAKE) --no-print-directory --jobs 2 --keep-going --output-sync test-live test-offline

test-live:
	$(BIN)/pytest $(LIVE_TESTS)

test-offline:
	$(BIN)/pytest $(LIVE_TESTS:%=--ignore=%)

test-packaging: setup
	$(BIN)/pytest test/packaging -m packaging

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

benchmark: setup
	$(BIN)/pip install --quiet --constraint constraints.txt pypatchworkpp
	$(BIN)/python -m benchmarks

$(INSTALLED): $(BUILD_INPUTS)
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	test -e $@ || $(BIN)/pip uninstall --quiet --yes onnxruntime onnxruntime-gpu 2>/dev/null
	rm -f .venv/installed-*
	@echo "Installing, and generating the ROS messages. This takes a few minutes."
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[$(RUNTIME),test]"
	touch $@
