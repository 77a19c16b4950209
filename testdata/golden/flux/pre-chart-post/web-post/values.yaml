# This chart has no defaults. aicr has added the file, which its engine needs.
