repoURL: https://git.example.invalid/fleet.git
targetRevision: main
