#include "skips.h"

#include <stdio.h>
#include <string.h>

static bool heading_has(char *heading, const char *suite) {
    for (const char *name; (name = strsep(&heading, "[|]"));)
        if (strcmp(name, suite) == 0)
            return true;
    return false;
}

bool visit_listed_skips(const char *path, const char *suite,
                        void (*visit)(const char *name, bool must_skip)) {
    FILE *file = fopen(path, "r");
    if (!file)
        return false;
    bool applies = false;
    for (char line[256]; fgets(line, sizeof line, file);) {
        const bool must_skip = !strstr(line, " ?");
        if (line[0] == '[')
            applies = heading_has(line, suite);
        else if (applies && line[0] != '\n' && line[0] != '#')
            visit(strsep(&(char *){line}, " \n"), must_skip);
    }
    fclose(file);
    return true;
}
