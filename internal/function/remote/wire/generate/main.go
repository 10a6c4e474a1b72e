// Command generate writes the Go code for a .proto file in the current folder, with no need for protoc.
package main

import (
	"context"
	"log"
	"os"

	"github.com/bufbuild/protocompile"
	gengo "google.golang.org/protobuf/cmd/protoc-gen-go/internal_gengo"
	"google.golang.org/protobuf/compiler/protogen"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/types/pluginpb"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: generate FILE.proto")
	}
	if err := generate(os.Args[1]); err != nil {
		log.Fatal(err)
	}
}

func generate(name string) error {
	compiler := protocompile.Compiler{Resolver: protocompile.WithStandardImports(&protocompile.SourceResolver{})}
	files, err := compiler.Compile(context.Background(), name)
	if err != nil {
		return err
	}
	request := &pluginpb.CodeGeneratorRequest{FileToGenerate: []string{name}, Parameter: new("paths=source_relative")}
	for i := range files[0].Imports().Len() {
		request.ProtoFile = append(request.ProtoFile, protodesc.ToFileDescriptorProto(files[0].Imports().Get(i)))
	}
	request.ProtoFile = append(request.ProtoFile, protodesc.ToFileDescriptorProto(files[0]))
	plugin, err := protogen.Options{}.New(request)
	if err != nil {
		return err
	}
	content, err := gengo.GenerateFile(plugin, plugin.FilesByPath[name]).Content()
	if err != nil {
		return err
	}
	return os.WriteFile(plugin.FilesByPath[name].GeneratedFilenamePrefix+".pb.go", content, 0o644)
}
