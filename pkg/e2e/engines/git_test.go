package engines

import (
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"strings"

	"github.com/aicr/aicr/pkg/internal/testkit/need"
)

// repoURL returns the address at which the site's work tree can be cloned. Its branch is main.
func (s *site) repoURL() string {
	s.t.Helper()
	if s.gitURL != "" {
		return s.gitURL
	}
	git := need.Tool(s.t, "git")
	s.Run(git, "init", "--quiet", "--initial-branch", "main")
	path := "/" + s.name + ".git"
	routes := http.NewServeMux()
	routes.Handle(path+"/", &cgi.Handler{
		Path: git,
		Args: []string{"http-backend"},
		Root: path,
		Env:  []string{"GIT_PROJECT_ROOT=" + s.Dir, "GIT_HTTP_EXPORT_ALL=1"},
	})
	server := httptest.NewServer(routes)
	s.t.Cleanup(server.Close)
	s.gitURL = server.URL + path
	return s.gitURL
}

// commit makes a commit of the work tree, even if nothing has changed, and returns its hash.
func (s *site) commit() string {
	s.t.Helper()
	s.repoURL()
	s.Run("git", "add", "--all")
	s.Run("git", "-c", "user.name=test", "-c", "user.email=test@example.test",
		"commit", "--quiet", "--allow-empty", "--message", "Rebuild the bundle")
	return strings.TrimSpace(s.Run("git", "rev-parse", "HEAD").Stdout)
}
