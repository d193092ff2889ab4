
  index:
    if: github.event_name == 'push'
    runs-on: ubuntu-latest
    concurrency: hcl-index
    permissions:
      contents: write
    steps:
@setup@
      - name: Regenerate the index
        working-directory: @home@
        run: |
          git pull --ff-only
          hcl index
          git add HARNESS_CHANGELOG.md
          if ! git diff --cached --quiet; then
            git -c user.name='github-actions[bot]' -c user.email='41898282+github-actions[bot]@users.noreply.github.com' \
              commit -m 'Regenerate the harness changelog index'
            git push
          fi
