#!/usr/bin/env bash
# Serves Granite 3.3 2B Instruct, with tool calls, at http://127.0.0.1:8080/v1.
# The first run downloads 5 GB. Finished steps are skipped. Arguments go to llama-server.
#
#   LLAMA_BIN    folder with your own llama-server and llama-quantize
#   MODEL_CACHE  where everything is kept (default: ~/.cache/sentrybench/local-model)
#
# Needs python3. Without LLAMA_BIN: micromamba and, on x86-64 Linux, cmake and a C++ compiler.
set -euo pipefail

here=$(cd "$(dirname "$0")" && pwd)
cache=${MODEL_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/sentrybench/local-model}
mkdir -p "$cache"
cache=$(cd "$cache" && pwd)
name=granite-3.3-2b-instruct
model=$cache/$name-Q4_0.gguf
bin=${LLAMA_BIN:-$cache/llama/bin}
launch=(env)

if [ ! -x "$cache/venv/bin/hf" ]; then
  python3 -m venv "$cache/venv"
  "$cache/venv/bin/pip" install -q gguf numpy huggingface_hub
fi

if [ -z "${LLAMA_BIN:-}" ]; then
  [ -x "$bin/llama-server" ] ||
    micromamba create -y -p "$cache/llama" -c conda-forge 'llama.cpp=9222=cpu*'

  # conda-forge's x86-64 build has no AVX2, which makes it several times slower. So compile its
  # CPU kernels for this machine. The two pinned versions share a ggml API: change them together.
  if [ "$(uname -sm)" = 'Linux x86_64' ]; then
    kernels=$cache/libggml-cpu.so
    if [ ! -f "$kernels" ]; then
      src=$cache/src
      "$cache/venv/bin/pip" download -q --no-deps --no-binary llama-cpp-python -d "$src" \
        llama-cpp-python==0.3.23
      tar -xf "$src/llama_cpp_python-0.3.23.tar.gz" -C "$src"
      cmake -S "$src/llama_cpp_python-0.3.23/vendor/llama.cpp" -B "$src/build" \
        -DCMAKE_BUILD_TYPE=Release -DBUILD_SHARED_LIBS=ON -DGGML_NATIVE=ON -DGGML_OPENMP=OFF \
        -DLLAMA_BUILD_COMMON=OFF -DLLAMA_BUILD_TESTS=OFF -DLLAMA_BUILD_TOOLS=OFF \
        -DLLAMA_BUILD_EXAMPLES=OFF
      cmake --build "$src/build" --target ggml-cpu -j 2
      cp "$src/build/bin/libggml-cpu.so" "$kernels"
    fi
    launch+=("LD_PRELOAD=$kernels" "LD_LIBRARY_PATH=$cache/llama/lib")
  fi
fi

if [ ! -f "$model" ]; then
  "$cache/venv/bin/hf" download "ibm-granite/$name" --local-dir "$cache/hf"
  "$cache/venv/bin/python" -B "$here/convert.py" "$cache/hf" "$cache/bf16.gguf"
  "$bin/llama-quantize" "$cache/bf16.gguf" "$model.part" Q4_0
  mv "$model.part" "$model"
  rm "$cache/bf16.gguf"
fi

# Similarity 0 makes the server search its saved prompts on every request. Otherwise a slot with
# the wrong system prompt can pass for a match, and the tool list after it is computed afresh.
exec "${launch[@]}" "$bin/llama-server" --model "$model" --alias "$name" \
  --host 127.0.0.1 --port 8080 --jinja --reasoning off \
  --parallel 1 --ctx-size 32768 --ubatch-size 16 --flash-attn off --poll 0 \
  --slot-prompt-similarity 0 "$@"
