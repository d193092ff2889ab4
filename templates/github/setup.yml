      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # originals are read from the whole history
      - id: hcl
        name: Find hcl
        run: |
          found=$(git ls-remote "${HCL_GIT_URL:?set HCL_GIT_URL to the git URL of hcl}" "$HCL_REV" "$HCL_REV^{}" | tail -n 1 | cut -f 1)
          echo "rev=${found:-$HCL_REV}" >>"$GITHUB_OUTPUT"
      - id: cache
        uses: actions/cache@v4
        with:
          path: ~/.cargo/bin/hcl
          key: hcl-${{ runner.os }}-${{ steps.hcl.outputs.rev }}
      - if: steps.cache.outputs.cache-hit != 'true'
        name: Install hcl
        run: cargo +stable install --locked --git "$HCL_GIT_URL" --rev "$REV" harness-changelog
        env:
          REV: ${{ steps.hcl.outputs.rev }}
