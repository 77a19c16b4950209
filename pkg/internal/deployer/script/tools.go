package script

import "github.com/aicr/aicr/pkg/internal/base/fileset"

const rollbackHeader = heading + "Takes one release back to a revision. Data stays. Written by aicr.\n" +
	loadCommon + "load cluster objects data settled\n"

// Tools returns the scripts of a bundle with that name and no releases, with which aicr changes releases whose own
// bundle is gone or too old: undeploy.sh --release NS/NAME, and rollback.sh NS/NAME REVISION.
func Tools(bundleName string) fileset.Set {
	b := Bundle{Name: bundleName, Named: true}
	files := fileset.Set{}
	AddLibrary(files, b)
	addSubjects(files, "settled", "render")
	files.AddScript("deploy.sh", Deploy(b))
	files.AddScript("undeploy.sh", Undeploy())
	header := rollbackHeader + "bundle=" + literal(b.Name) + "\n"
	files.AddScript("rollback.sh", append([]byte(header), source("rollback.sh")...))
	return files
}
