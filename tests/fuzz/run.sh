#!/usr/bin/env bash
# Fuzzes the model reader and the certificate checker side by side, for $1 seconds. What fails is saved in build-fuzz/.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../../build-fuzz"

mkdir -p models certificates
cp ../models/*.toml ../tests/data/traps/*.toml ../tests/data/formats/model-1.toml models
number=0
while read -r -a words; do
  ../build/foster "${words[@]}" --out proof >/dev/null || true
  cp proof/certificate "certificates/$((++number))"
done <<'END'
solve mm1 --set arrival=0.3 --box 8 --at x=2
solve mm1 --set arrival=2
drift mm1 --set arrival=2
drift two-queue --policy maxweight
evaluate two-queue --policy greedy
solve polling --box 4
solve abandonment --box 4 --threshold 0.5
solve ../tests/data/formats/model-1.toml
END

options=(-max_total_time="$1" -timeout=20 -max_len=8192 -print_final_stats=1)
./fuzz_model "${options[@]}" -artifact_prefix=model- models 2>model.log &
status=0
./fuzz_certificate "${options[@]}" -artifact_prefix=certificate- certificates 2>certificate.log || status=1
wait $! || status=1
grep -H -E 'ERROR|runtime error|number_of_executed_units' model.log certificate.log
exit $status
