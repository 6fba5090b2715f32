# A project that uses libwebnn: from a git URL if it is given one, or else installed.
cmake_minimum_required(VERSION 3.21)
project(consumer C CXX)
set(CMAKE_CXX_STANDARD 17)

if(WEBNN_URL)
  include(FetchContent)
  FetchContent_Declare(webnn GIT_REPOSITORY "${WEBNN_URL}" GIT_TAG main)
  FetchContent_MakeAvailable(webnn)
else()
  find_package(webnn 0.1 REQUIRED)
endif()

foreach(library webnn static)
  foreach(language c cpp)
    add_executable(${language}-${library} hello.${language})
    target_link_libraries(${language}-${library} PRIVATE webnn::${library})
  endforeach()
endforeach()
