package diff

import (
	"cmp"
	"fmt"
	"strings"
)

// versionTable is the table of chart versions, or that of images.
type versionTable struct {
	title, column string
	rowsOf        func(Release) []Version
}

func chartTable() versionTable {
	return versionTable{title: "Chart versions", column: "Chart", rowsOf: func(r Release) []Version {
		if r.Chart == nil {
			return nil
		}
		return []Version{*r.Chart}
	}}
}

func imageTable() versionTable {
	return versionTable{title: "Images", column: "Image", rowsOf: func(r Release) []Version {
		rows := make([]Version, len(r.Images))
		for i, image := range r.Images {
			rows[i] = image.asTags()
		}
		return rows
	}}
}

// table returns as many rows as fit, those of most clusters first.
func (c *comment) table(t versionTable, room int) string {
	rows := c.rows(t)
	head := fmt.Sprintf("\n**%s**\n\n| Release | %s | Old | New |\n|---|---|---|---|\n", t.title, t.column)
	if c.isFleet() {
		head = strings.Replace(head, "New |\n", "New | Clusters |\n|---", 1)
	}
	size := len(head)
	for i, row := range rows {
		size += len(row)
		if size > room {
			c.leaveOut(fmt.Sprintf("%d of the %d rows of %s", len(rows)-i, len(rows), strings.ToLower(t.title)))
			rows = rows[:i]
			break
		}
	}
	if len(rows) == 0 {
		return ""
	}
	return head + strings.Join(rows, "")
}

func (c *comment) rows(t versionTable) []string {
	var entries []entry
	for i, cluster := range c.clusters {
		for _, release := range cluster.Result.Releases {
			for _, v := range t.rowsOf(release) {
				entries = append(entries, newEntry(i, release.Name, v.Name, v.Old, v.New))
			}
		}
	}
	var rows []string
	for _, g := range c.vocabulary.group(entries) {
		var cells []string
		for _, text := range g.texts {
			cells = append(cells, cmp.Or(cell(text), "none"))
		}
		if c.isFleet() {
			cells = append(cells, firstNames(c.namesOf(g.clusters), fewNames, cell))
		}
		rows = append(rows, "| "+strings.Join(cells, " | ")+" |\n")
	}
	return rows
}
