// Reading a PNG file of any kind.
#ifndef PHOTO_PNG_READER_H
#define PHOTO_PNG_READER_H

#include "pipeline.h"

enum { CAUSE_SIZE = 200 };

// The caller frees the pixels. After a failure there are none, and `cause` says why.
bool read_png(const char *path, Picture *picture, char cause[CAUSE_SIZE]);

#endif
