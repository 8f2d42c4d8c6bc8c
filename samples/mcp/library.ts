import { Injectable, LLMDescription, Module, Tool } from 'heddle';

@Injectable()
export class Catalog {
  private readonly books = [
    { id: 'b1', title: 'The Art of Weaving', onShelf: true },
    { id: 'b2', title: 'Looms of the World', onShelf: false },
  ];

  @Tool({ idempotent: true })
  @LLMDescription('Find books by a word in the title')
  search(word: string) {
    return this.books.filter(({ title }) => title.toLowerCase().includes(word.toLowerCase()));
  }

  @Tool()
  @LLMDescription('Borrow a book')
  borrow(@LLMDescription('The id that search gave') id: string) {
    const book = this.books.find((candidate) => candidate.id === id);
    if (!book?.onShelf) throw new Error(`${id} is not on the shelf.`);
    book.onShelf = false;
    return `"${book.title}" is yours for three weeks.`;
  }
}

@Module({ providers: [Catalog] })
export class LibraryModule {}
