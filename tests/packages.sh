#!/usr/bin/env bash
# Makes the Debian packages, unpacks them away from the checkout, and uses them as another project would.
set -euo pipefail
root=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

cpack --config "$root/build/CPackConfig.cmake" -B "$root/build/packages" >/dev/null
for package in "$root"/build/packages/*.deb; do dpkg-deb --extract "$package" .; done

usr/bin/foster verify --claim npg.drift
test -s foster-report/report.html
if [[ -e $root/build/foster_sumo.so ]]; then usr/bin/foster traffic --control fixed --steps 100; fi

cmake -S usr/share/doc/foster/examples/cpp -B gap -DCMAKE_PREFIX_PATH="$scratch/usr" >/dev/null
cmake --build gap >/dev/null
gap/gap | tee printed
grep -q 'optimum    19.310, certified' printed
echo "The packages work."
