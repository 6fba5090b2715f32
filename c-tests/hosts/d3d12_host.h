#ifndef D3D12_HOST_H
#define D3D12_HOST_H

#include "engine.h"
#include "host.h"

extern Engine engine;

#endif
